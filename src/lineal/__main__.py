from lineal.cli.main import main

main()
