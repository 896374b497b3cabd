"""One small reader per format. Each turns records into messages and actions, and neither redacts nor stores."""
