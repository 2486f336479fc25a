"""From a hierarchy file to a `Hierarchy`."""
