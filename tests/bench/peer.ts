// Runs in a blank page: the peer's current release.
import * as duckdb from '@duckdb/duckdb-wasm';
import { startSession } from './peer-session.ts';

window.peer = startSession(duckdb, '/duckdb/');
