# ---- Trimming. Where only a part of a file is needed, the rest stays on this machine. Each line keeps its number.

# trim_copies: a file is trimmed only if every item that copied it needs the same kind of part.
trim_copies() {
    awk -F '\t' '
        !($1 in how) { how[$1] = $2 }
        how[$1] != $2 { how[$1] = "" }
        { words[$1] = words[$1] " " $3 }
        END { for (path in how) if (how[path] != "") print path "\t" how[path] words[path] }' "$work/parts" >"$work/trim" || no_room
    while IFS=$TAB read -r path wanted; do
        file=$bundle/files$path start=''
        [ -s "$file" ] || continue
        read -r start <"$file"
        case $start in "$GZIP_START"* | BZh[1-9]1AY* | ?7zXZ* | "$UTF16_START"* | "$UTF16_OTHER"*) continue ;; esac
        kept=$(trimmed "$wanted" <"$file") && printf '%s\n' "$kept" >"$file" || no_room
        note trimmed "$path" "$wanted"
    done <"$work/trim"
}

# trimmed 'HOW WORD...': filters its input.
trimmed() {
    WANTED=$1 awk '
        function is_asked(name,   i) { # The key db.port ends in the name port.
            name = tolower(name); gsub(/^[ \t]*export |[^a-z0-9]/, "", name)
            for (i = 2; i <= count; i++) if (words[i] ~ name "$") return 1
        }
        BEGIN { count = split(ENVIRON["WANTED"], words, " "); how = words[1] }
        /^[ \t\r]*$/ { goes_on = 0; print; next }
        how == "lines" {
            line = tolower($0)
            for (i = 2; i <= count; i++) if (index(line, words[i])) { print; next }
            print "REDACTED"; next
        }
        open_quote { if (index($0, open_quote)) open_quote = ""; print (is_kept ? $0 : ""); next }
        goes_on { goes_on = /\\\r?$/; print (is_kept ? $0 : ""); next }
        /^[ \t]*#/ || how != "commands" && /^[ \t]*[;!]/ { print (NR == 1 && /^#!/ ? $0 : ""); next }
        how == "crontab" { print (/^[ \t]*[A-Za-z_]/ ? "" : $0); next }
        how == "commands" { print; next }
        how == "ini" && /^[ \t]*\[/ { is_kept = 0; print; next }
        how == "ini" && /^[ \t]/ && (is_kept || !/^[ \t]*[A-Za-z0-9_. -]+[=:]/) { print (is_kept ? $0 : ""); next }
        {
            match($0, how == "properties" ? "^[ \t]*([^=: \t\\\\]|\\\\.)*[ \t]*[=:]?" : how == "ini" ? "^[^=:]*[=:]?" : "^[^=]*=?")
            name = substr($0, 1, RLENGTH); value = substr($0, RLENGTH + 1); is_kept = is_asked(name)
            goes_on = how == "properties" && /\\\r?$/
            if (how == "env" && value ~ /^[ \t]*("([^"\\]|\\.)*|\047[^\047]*)$/) open_quote = value ~ /^[ \t]*"/ ? "\"" : "\047"
            print (is_kept ? $0 : name ~ /[=: \t]$/ ? name "REDACTED" : "REDACTED")
        }'
}
