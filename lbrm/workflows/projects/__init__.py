"""Making a project, saying where its work stands, and taking its labels out."""
