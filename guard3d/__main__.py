"""python -m guard3d"""

from guard3d.cli import main

if __name__ == "__main__":
    main()
