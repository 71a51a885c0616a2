energy = 0.0
for i in 1:2_000_000
    global energy += NUMBERS[i%2000+1]^2 # top_level: top-level-loop "into a function"
end
