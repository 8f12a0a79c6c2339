// Runs in a blank page: the peer's last stable release that reads Parquet without downloading an extension.
import * as duckdb from 'duckdb-wasm-parquet';
import { type Library, startSession } from './peer-session.ts';

// The releases have the same calls, but classes with private members never match.
window.peer = startSession(duckdb as unknown as Library, '/parquet-duckdb/');
