"Adds a method to a function whose callers were compiled on the assumption that it has only one."
module Spoiler

import Starter

Starter.weight(::Symbol) = 2

end
