# Stands in for sudo in a look, where no privilege can be gained. It runs the command as it is.
while [ $# -gt 0 ]; do
    case $1 in
    -u | -g | --user | --group) shift 2 ;;
    --) shift && break ;;
    -*) shift ;;
    *) break ;;
    esac
done
[ $# -gt 0 ] || exit 0
HOUDI_AS_ROOT=1 env -- "$@" && exit
code=$?
# A probe has had its sudo, and for these others a failure is only an answer.
[ "$EUID" = 0 ] || [ -e "${0%/*}/$1" ] || [[ $1 = @(*grep|test|diff|cmp) ]] || true 2>/dev/null </dev/null/houdi/needed-root
exit $code
