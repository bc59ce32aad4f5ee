from .program import *
from .release import *
import sys
build_program(ARCHITECTURES[int(sys.argv[1])], sys.argv[1]=="0")
