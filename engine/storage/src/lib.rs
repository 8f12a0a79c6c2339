//! Tables, and the readers for Parquet and CSV files.
