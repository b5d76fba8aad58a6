names = ["Ada", "Grace", "Alan"]
winner = names[len(names)]
print("The winner is", winner)
