"""Where the acceptance dataflows are, if they are beside the checkout."""

import os
from pathlib import Path

import pytest
from conftest import ROOT

ACCEPTANCE = Path(os.environ.get("PQFLOW_SHARED", ROOT.parent / "shared")).resolve() / "acceptance"
LAKEHOUSE = "22222222-bbbb-4bbb-8bbb-222222222222"

needs_acceptance = pytest.mark.skipif(not ACCEPTANCE.is_dir(), reason="set PQFLOW_SHARED to run these")
