"""The command line: arguments, tables, progress and plots. No mathematics."""
