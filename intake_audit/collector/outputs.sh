# ---- Programs, queries, web pages and handshakes. Each leaves what was asked, its output and its exit status.

count=0 refused=$NL

# record KIND SECONDS ARGUMENT...
record() {
    [ "$1" != run ] || [ -z "$root" ] || return 0
    count=$((count + 1)) kind=$1 seconds=$2
    saved=$bundle/outputs/$count
    shift 2
    printf '%s\n' "$kind" "$@" >"$saved.asked" || no_room
    case $kind:$refused in
        query:*"$NL$1$TAB"*) # A wrong password that is tried for each query would lock the account.
            earlier=${refused#*"$NL$1$TAB"}
            cat "$bundle/outputs/${earlier%%"$NL"*}.out" >"$saved.out" || no_room
            cat "$bundle/outputs/${earlier%%"$NL"*}.err" >"$saved.err" || no_room
            note ran $count 2 && return ;;
        query:*) database_copy "$1" ;;
    esac
    # It is waited for in the background, so that an interrupt is acted on at once.
    (cd "$root/" && ulimit -f 262144; ask "$kind" "$@") </dev/null >"$saved.out" 2>"$saved.err" 3>&- &
    child=$!
    wait $child 2>/dev/null
    status=$? child=''
    printf '%8192s' '' >"$work/room" || no_room # A program may not notice that its output had no room.
    for file in "$saved.out" "$saved.err"; do
        [ ! -s "$file" ] || mask "$file" cat cat also_variables
    done
    [ ! -s "$saved.out" ] || [ -z "$(find "$saved.out" -size "+${LARGEST}c")" ] || { rm -f "$saved.out" && status=153; }
    note ran $count $status
    case $kind:$status in
        *:0 | handshake:1 | *:"$NOT_SET" | run:127) ;; # Debian has no rpm, and that is no failure.
        *) note failed "$kind $(printf '%.70s' "$1" | tr '\n\t' '  ')" "(exit status $status; see outputs/$count.err)" ;;
    esac
    if [ "$kind" = query ] && grep -qE 'ERROR 1045|WRONGPASS|AUTH failed|authentication failed' "$saved.err"; then
        refused=$refused$1$TAB$count$NL
    fi
}

ask() {
    command -v timeout >/dev/null || missing timeout
    case $1 in
        run)
            shift
            command -v -- "$1" >/dev/null || missing "$1"
            case $1 in -*) exit 127 ;; esac
            exec timeout -s KILL "$seconds" "$@" ;;
        query) query "$2" "$3" "$4" "${5-}" "$database" ;;
        get) shift && get "$@" ;;
        handshake) handshake "$2" "$3" "$4" ;;
    esac
}

# Opening an SQLite file would lock it, and make files beside it. So a copy is opened, which stays out of the bundle.
database_copy() {
    path=$(expanded "$1" 2>/dev/null) database=$work/copy.db
    case $path in '' | *://*) return 0 ;; "${copied_database-}") return 0 ;; esac
    rm -f "$database" "$database-wal" "$database-shm" "$database-journal"
    copied_database=$path
    walk copy_database '' "$path" 0
}

copy_database() {
    [ -r "$root$1" ] || { note denied "$1" && return 0; }
    for _ in 1 2 3; do
        before=$(cat "$root$1" "$root$1-journal" "$root$1-wal" 2>/dev/null | cksum)
        for ending in '' -journal -wal; do
            [ ! -f "$root$1$ending" ] || cat "$root$1$ending" >"$database$ending" || before=''
        done
        [ "$before" != "$(cat "$database" "$database-journal" "$database-wal" 2>/dev/null | cksum)" ] || return 0
        rm -f "$database" "$database-journal" "$database-wal"
    done
    note failed "$1" '(it kept changing, or there was no room for a copy)'
}
