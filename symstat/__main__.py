from symstat.cli import main

main()
