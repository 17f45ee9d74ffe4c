"""The files in the folder of a terminal that runs on another machine."""

# It may name a folder with the address of a terminal host that has the terminal, for viewers.
ELSEWHERE = "elsewhere"
# Its `Program`, until that is known to have started.
PROGRAM = "program.json"
