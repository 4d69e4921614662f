# Reads a preprocessed header, from which attributes have been removed, one declaration at a time.
# For each function whose name matches `wanted`, it leaves these to the rules of the next script:
#   type, name      of the function
#   count           of its parameters
#   types[], names[]  of each, from 1
#   signature       "type, name, (parameters), (arguments)", to pass to a macro

function trimmed(text) {
    gsub(/^ +| +$/, "", text)
    return text
}

# False if it has no name.
function add_parameter(text) {
    text = trimmed(text)
    types[++count] = text
    if (match(text, /\( *\* *[A-Za-z_0-9]+/)) # a pointer to a function
        text = substr(text, 1, RSTART + RLENGTH - 1)
    sub(/ *\[.*/, "", text)
    if (!match(text, /[ *][A-Za-z_][A-Za-z_0-9]*$/))
        return 0
    names[count] = substr(text, RSTART + 1)
    types[count] = trimmed(substr(text, 1, RSTART))
    return 1
}

function read_parameters(text,    i, from, depth, letter) {
    count = 0
    if (text ~ /^ *(void)? *$/)
        return 1
    text = text ","
    for (i = from = 1; i <= length(text); i++) {
        letter = substr(text, i, 1)
        depth += (letter == "(") - (letter == ")")
        if (letter == "," && !depth) {
            if (!add_parameter(substr(text, from, i - from)))
                return 0
            from = i + 1
        }
    }
    return 1
}

BEGIN { RS = ";" }

{
    gsub(/[ \t\n]+/, " ")
    sub(/.*[{}]/, "")
    if (/typedef|static/ || !match($0, /^[^(]*[ *][A-Za-z_0-9]+ ?\(/) || !/\) ?$/)
        next
    parameters = substr($0, RLENGTH + 1)
    type = trimmed(substr($0, 1, RLENGTH - 1))
    match(type, /[A-Za-z_0-9]+$/)
    name = substr(type, RSTART)
    type = substr(type, 1, RSTART - 1)
    sub(/extern /, "", type)
    sub(/\) ?$/, "", parameters)
    if (name !~ wanted || seen[name]++ || !read_parameters(parameters))
        next
    arguments = ""
    for (i = 1; i <= count; i++)
        arguments = arguments (i > 1 ? ", " : "") names[i]
    signature = trimmed(type) ", " name ", (" (count ? parameters : "void") "), (" arguments ")"
}
