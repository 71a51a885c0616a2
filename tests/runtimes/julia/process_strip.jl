# Runs a script in a copy of this Julia whose runtime has no DWARF. Usage: FOLDER SCRIPT
function link_all(from, to)
    mkpath(to)
    foreach(name -> ispath(joinpath(to, name)) || symlink(joinpath(from, name), joinpath(to, name)), readdir(from))
end

prefix, (copy, script) = dirname(Sys.BINDIR), ARGS
mkpath.(joinpath.(copy, ("bin", "lib/julia")))
cp("$prefix/bin/julia", "$copy/bin/julia"; follow_symlinks=true)
for folder in ("lib/julia", "lib")
    for name in filter(contains(r"^libjulia.*\.so\.\d+\.\d+$"), readdir("$prefix/$folder"))
        run(`objcopy --strip-debug $prefix/$folder/$name $copy/$folder/$name`)
    end
    link_all("$prefix/$folder", "$copy/$folder")
end
link_all(prefix, copy)
command = ["$copy/bin/julia", "--startup-file=no", "-O0", script]
ccall(:execv, Cint, (Cstring, Ptr{Cstring}), command[1], command)
