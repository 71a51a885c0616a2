module Inner
@inline twice() = Main.spin(1) + Main.spin(1) + 1 # inlined
Main.spin(4) # in module
for _ in 1:2
    twice() # compiled loop
end
end
