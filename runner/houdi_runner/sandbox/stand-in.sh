# Stands in for a program that a look cannot run by itself. The supervisor sees these two opens, reads this process's
# arguments, and answers with two pipes: what the real program prints, and then its exit code and its errors.
exec 3<"/dev/null/houdi/probe${HOUDI_AS_ROOT:+-as-root}" 4</dev/null/houdi/ending || exit 126
command -p cat <&3 || exit
read -r code <&4
command -p cat <&4 >&2
exit "${code:-1}"
