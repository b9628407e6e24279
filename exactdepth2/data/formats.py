from exactdepth2.data.tables import FORMATS as FORMATS
