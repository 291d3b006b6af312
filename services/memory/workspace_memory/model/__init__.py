"""What memory is: events, the kinds of item, and the folds from events to state. No I/O."""
