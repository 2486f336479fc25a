"""The Learn page's lesson. Every number in its pictures comes from the library."""
