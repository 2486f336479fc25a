"""From a hierarchy's file to rows, records or edges. The layouts make a tree of those."""
