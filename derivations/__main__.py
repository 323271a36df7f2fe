from derivations.command import main

main()
