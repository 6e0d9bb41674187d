// Package parquet reads Parquet files as typed batches.
package parquet
