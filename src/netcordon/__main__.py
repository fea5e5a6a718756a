from netcordon.cli import main

main()
