((binary_operator left: (list . [(list) (binary_operator left: (list))] .) "*") @mistake)
