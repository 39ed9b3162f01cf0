"""Files that hold one table: delimited text, Excel, Parquet, and those of statistical packages."""
