"""Files that hold one table: delimited text, Excel and Parquet."""
