# Stands in for sudo in a look, where no privilege can be gained. It runs the command as it is.
user=root
while [ $# -gt 0 ]; do
    case $1 in
    --user=*) user=${1#*=} && shift ;;
    -u | -[inEHS]u | --user) user=$2 && shift 2 || exit ;;
    -u*) user=${1#-u} && shift ;;
    -g | --group) shift 2 || exit ;;
    --) shift && break ;;
    -*) shift ;;
    *) break ;;
    esac
done
[ $# -gt 0 ] || exit 0
# Run as it is, `sudo -u www-data test -r FILE` would answer for the wrong user. A probe's answer is the same for all.
if [[ $user != @(root|"#0") && ! -e ${0%/*}/$1 && $user != "$(id -un)" ]]; then
    echo "houdi: sudo: al mirar no puedo ser el usuario $user. Los permisos de una ruta se ven con namei -l." >&2
    true 2>/dev/null </dev/null/houdi/needed-root
    exit 126
fi
HOUDI_AS_ROOT=1 env -- "$@" && exit
code=$?
# A probe has had its sudo, and for these others a failure is only an answer.
[ "$EUID" = 0 ] || [ -e "${0%/*}/$1" ] || [[ $1 = @(*grep|test|diff|cmp) ]] || true 2>/dev/null </dev/null/houdi/needed-root
exit $code
