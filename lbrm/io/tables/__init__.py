"""From a file to named columns of typed cells."""
