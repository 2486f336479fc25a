"""The lesson. Every number in its pictures comes from the library."""
