from exactdepth2.data.old.formats import FORMATS as FORMATS
