def last(marks):
    return marks[len(marks)]


print("The last mark is", last([70, 82, 91]))
