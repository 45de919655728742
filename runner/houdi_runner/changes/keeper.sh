# The keeper of one change outside the workspace: it copies, writes and restores its files, and holds its deadline.
# It is bash and coreutils alone, because it must also run under sudo, from a unit, at boot, and on a host that has no
# Python. Usage: keeper.sh OPERATION FOLDER [ARGUMENTS]
#
# The folder, in format 1, has for file N: N.path, N.new, N.old (unless the file is new), N.made (the folders made for
# it), N.owner (of a new file that root need not own), N.in-place, N.seen (its digest before) and N.after (when the
# change was kept). The state is the name of the one file state.*, so that changing it is atomic and
# takes no space:
#
#     copied -> open -> kept                          An undo goes from kept to open.
#                 \---> restored -> rolling -> reverted | failed      (these three only under a guard)
set -u
export LC_ALL=C PATH="$PATH:/usr/sbin:/usr/bin:/sbin:/bin"
operation=$1 folder=$2
shift 2
unit=houdi-revert-${folder##*/}
STALE=3 DECIDED=4

state() { set -- "$folder"/state.* && echo "${1##*.}"; }
become() { mv -T "$folder/state.$(state)" "$folder/state.$1" && sync "$folder"; }
lock() { exec 9<"$folder" && flock 9; }
digest() { if [ -e "$1" ]; then sha256sum <"$1" | cut -c1-64; fi; }
now() { cut -d. -f1 /proc/uptime; }

# Runs a function for each file. `old` and `new` are beside it, and named so that no daemon includes them.
each() {
    local file failed=0
    for file in "$folder"/*.path; do
        [ -e "$file" ] || continue
        n=${file%.path} path=$(<"$file")
        old=${path%/*}/.houdi-${folder##*/}-${n##*/}-old~ new=${path%/*}/.houdi-${folder##*/}-${n##*/}-new~
        "$1" || { failed=$? && [ "${2-}" = regardless ] || return $failed; }
    done
    return $failed
}

# A rename makes a new inode, which other links and a container that mounts this one file would never see.
must_stay_in_place() {
    local mounted_at inner
    [ "$(stat -c %h "$path")" != 1 ] || [ ! -w "${path%/*}/" ] && return
    [ "$EUID" != 0 ] && { [ ! -O "$path" ] || [ ! -G "$path" ]; } && return
    mounted_at=$(stat -c %m "${path%/*}/") && inner=${path#"${mounted_at%/}"}
    grep -qsF -e "${inner// /\\040} /" -e " ${path// /\\040} " /proc/[0-9]*/mountinfo
}

overwrite() { dd if="$1" of="$path" conv=notrunc,fsync status=none && truncate -r "$1" "$path"; }

copy_one() {
    local missing=${path%/*}
    [ "$(digest "$path")" = "$(<"$n.seen")" ] || { echo "$path" && return $STALE; }
    digest "$n.new" >"$n.after" || return # Now, since the disk may be full by the time that it is kept.
    if [ ! -e "$path" ]; then
        while [ -n "$missing" ] && [ ! -e "$missing" ]; do echo "$missing" && missing=${missing%/*}; done >"$n.made"
        (umask 022 && mkdir -p "${path%/*}/" && cat "$n.new" >"$new") || return
        [ ! -e "$n.owner" ] || { cat "$n.made" && echo "$new"; } | xargs -rd '\n' chown -h "$(<"$n.owner")" || return
        case $path in /etc/sudoers.d/*) chmod 440 "$new" ;; esac
        sync "$new"
        return
    fi
    cp -a "$path" "$n.old" || return
    if must_stay_in_place; then
        : >"$n.in-place"
        # It only holds the room that writing the old content back may take.
        [ ! -w "${path%/*}/" ] || cat "$path" >"$old"
    else
        # Writing clears setuid and capabilities, so they are copied after it.
        cp -a "$path" "$new" && chmod u+w "$new" && cat "$n.new" >"$new" &&
            cp -a --attributes-only "$path" "$new" && touch "$new" && sync "$new" &&
            { ln "$path" "$old" 2>/dev/null || cp -a "$path" "$old"; }
    fi
}

write_one() {
    if [ -e "$n.in-place" ]; then overwrite "$n.new"; else mv -fT "$new" "$path" && sync "${path%/*}/"; fi
}

restore_one() {
    rm -f "$new"
    if [ ! -e "$n.old" ]; then
        rm -f "$path"
    elif [ -e "$n.in-place" ]; then
        rm -f "$old" && overwrite "$n.old" && { cp -a --attributes-only "$n.old" "$path" 2>/dev/null || :; }
    elif [ -e "$old" ]; then
        [ "$old" -ef "$path" ] || mv -fT "$old" "$path" && sync "${path%/*}/"
    else
        cmp -s "$n.old" "$path" || { cp -a "$n.old" "$new" && mv -fT "$new" "$path"; }
    fi
}

restore_in_etc() { [[ $path != /etc/* ]] || restore_one; } # Other disks are not mounted yet.
clear_beside() { rm -f "$old" "$new"; }
clear_made() { [ ! -s "$n.made" ] || xargs -d '\n' rmdir <"$n.made" 2>/dev/null || :; }
seal_one() { digest "$path" | dd of="$n.after" conv=notrunc status=none; }
is_as_left() { [ "$(digest "$path")" = "$(<"$n.after")" ] || { echo "$path" && return $STALE; }; }
ready_old() {
    [ -e "$n.old" ] || return 0
    [ -e "$path" ] && must_stay_in_place && : >"$n.in-place"
    [ -e "$n.in-place" ] || cp -a "$n.old" "$old"
}

restore() {
    case $(state) in
    copied) ;;
    open) each restore_one regardless || return ;;
    kept) return $DECIDED ;;
    *) return 0 ;; # Already restored, or not even begun.
    esac
    each clear_beside regardless
    each clear_made && each clear_made
    if [ "$(state)" = copied ]; then become reverted; else become restored; fi
}

postpone() { echo "$(</proc/sys/kernel/random/boot_id) $(($(now) + $1))" | dd of="$folder/deadline" conv=notrunc,fsync status=none; }

# Two units. One waits for the deadline. The other puts /etc back early in a boot, before anything is mounted or the
# network's settings are read; the first then sees that the boot is another, and does the rest.
arm() {
    local keeper="/bin/bash $folder/keeper.sh" early=local-fs-pre.target
    [ "$(stat -c %m "$folder")" = / ] || early=local-fs.target # Its own disk must be mounted first.
    postpone "$1" || return
    printf '%s\n' "[Unit]" "Description=Houdi: revierte un cambio si nadie lo confirma" "After=network.target" \
        "StartLimitIntervalSec=0" "[Service]" "ExecStart=$keeper guard $folder" "Restart=on-failure" "RestartSec=2" \
        "KillMode=process" "[Install]" "WantedBy=multi-user.target" >"/etc/systemd/system/$unit.service" &&
        printf '%s\n' "[Unit]" "Description=Houdi: restaura al arrancar un cambio sin confirmar" \
            "DefaultDependencies=no" "After=systemd-remount-fs.service" \
            "Wants=$early" "Before=$early network-pre.target nftables.service" "RequiresMountsFor=$folder" "[Service]" \
            "Type=oneshot" "ExecStart=$keeper boot $folder" "[Install]" "WantedBy=sysinit.target" \
            >"/etc/systemd/system/$unit-boot.service" &&
        chmod 644 "/etc/systemd/system/$unit"{,-boot}.service && systemctl -q enable "$unit"{,-boot}.service &&
        sync -f /etc/systemd/system && systemctl start "$unit.service"
}

disarm() {
    [ ! -e "$folder/deadline" ] || rm -f /etc/systemd/system/{,multi-user.target.wants/,sysinit.target.wants/}"$unit"{,-boot}.service
}

guard() {
    local boot deadline
    while [[ $(state) = @(copied|open) ]] && read -r boot deadline <"$folder/deadline" &&
        [ "$boot" = "$(</proc/sys/kernel/random/boot_id)" ] && [ "$(now)" -lt "$deadline" ]; do
        sleep 1
    done
    lock
    [ "$(state)" = kept ] || restore || return
    if [ "$(state)" = restored ]; then
        become rolling
        : >"$folder/rollback.log" && chmod 644 "$folder/rollback.log" || log=/dev/null
        (umask 022 && timeout 300 bash "$folder/rollback.sh") >"${log-$folder/rollback.log}" 2>&1 9<&- && become reverted
    fi
    [ "$(state)" != rolling ] || become failed
    disarm
}

umask 077
case $operation in
read) # PATH LIMIT: its real path, who can write it, and its content.
    path=$(realpath -m -- "$1") && printf '\0%s\n' "$path" || exit
    nearest=$path
    while [ ! -e "$nearest" ] && [ -n "$nearest" ]; do nearest=${nearest%/*}; done
    if [ ! -w "${nearest:-/}" ] || [ ! -r "${nearest:-/}" ]; then echo denied
    elif [ ! -e "$path" ]; then [ -d "${nearest:-/}" ] && echo absent || echo odd
    elif [ -f "$path" ]; then echo file && head -c "$2" "$path" | base64
    else echo odd; fi && printf '\0'
    ;;
copy) # STAGED: a folder with what the runner made ready.
    mkdir -p -m 711 "${folder%/*}" "$folder" && : >"$folder/state.copied" && cp "$1"/* "$folder/" && each copy_one &&
        sync "$folder" "$folder"/* && exit
    code=$?
    each clear_beside regardless; each clear_made; each clear_made; rm -rf "$folder"
    exit $code
    ;;
arm) arm "$1" ;;
write) lock && [ "$(state)" = copied ] && become open && each write_one ;;
postpone) lock && { [[ $(state) = @(copied|open) ]] || exit $DECIDED; } && postpone "$1" ;;
keep)
    lock || exit
    [ "$(state)" != kept ] || exit 0
    [ "$(state)" = open ] || exit $DECIDED
    each seal_one regardless; become kept && each clear_beside regardless && disarm
    ;;
restore) [ ! -e "$folder" ] || { lock && restore && disarm; } ;;
reopen)
    lock && [ "$(state)" = kept ] || exit $DECIDED
    each is_as_left || exit
    each ready_old && become open || { each clear_beside regardless; exit 1; }
    ;;
guard) guard ;;
boot) # The mounts were already planned from the changed fstab, so they are planned again.
    lock && [ "$(state)" = open ] || exit 0
    each restore_in_etc regardless
    systemctl daemon-reload && systemctl start --no-block local-fs.target
    ;;
discard) disarm; rm -rf "$folder" ;;
esac
