"""Files in; a `Dataset` out, with the `TableSpec` that reads more rows the same way."""
