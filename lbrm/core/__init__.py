"""From probabilities to answers and their scores. Arrays go in, and arrays come out."""
