"""Goes when every command calls `plot`."""

from exactdepth2.pictures.plot import save as save
