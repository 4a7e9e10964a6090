"""The product's own settings, in a home that is never the user's."""

import atexit
import os
import shutil
import tempfile

os.environ["TRELLIS_HOME"] = tempfile.mkdtemp(prefix="trellis-tests-")
atexit.register(shutil.rmtree, os.environ["TRELLIS_HOME"], ignore_errors=True)

from trellis_web.settings import *

STATIC_ROOT = None
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
