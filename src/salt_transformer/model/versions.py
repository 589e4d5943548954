"""A saved folder holds a copy of this code, and pip does not check which transformers runs a copy."""

import transformers
from packaging.version import Version

OLDEST_TRANSFORMERS = "5.27.1"

if Version(transformers.__version__) < Version(OLDEST_TRANSFORMERS):
    raise ImportError(
        f"This model's code needs transformers {OLDEST_TRANSFORMERS} or later, and {transformers.__version__} is "
        f"installed. Run: pip install transformers=={OLDEST_TRANSFORMERS}"
    )
