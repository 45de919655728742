# sudo, where there is nothing to gain or no way to gain it: in a look, and for root. It runs the command as it is.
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
[ "$EUID" = 0 ] || true 2>/dev/null </dev/null/houdi/needed-root
exit $code
