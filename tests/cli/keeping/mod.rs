//! Uncommitted work through walks, crashes and undo.
