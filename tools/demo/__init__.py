"""The demo network and the script that trains it."""
