# ---- Masking. It puts REDACTED in the place of each secret that is written in one of the forms below.

SECRET_WORDS='@HINTS@'

# Filters its input, and is true if it masked anything. With an argument, also the passwords in INTAKE_ variables.
# shellcheck disable=SC2016 # The $ are awk's.
masked() {
    WORDS=$SECRET_WORDS awk -v also_variables="${1-}" '
        # A secret starts after `before`. It ends at its closing quote, or where `end` matches.
        function hide(before, end, unless, exact_case,   done, rest, quote, value) {
            rest = $0
            while (match(exact_case ? rest : tolower(rest), before)) {
                done = done substr(rest, 1, RSTART + RLENGTH - 1); rest = substr(rest, RSTART + RLENGTH)
                quote = rest ~ /^["\047]/ ? substr(rest, 1, 1) : ""
                if (quote) match(rest, "^" quote "([^" quote "\\\\]|\\\\.|" quote quote ")*")
                value = quote ? substr(rest, 2, RLENGTH - 1) : match(rest, end) ? substr(rest, 1, RSTART - 1) : ""
                if (tolower(value) !~ NO_SECRET && tolower(done) !~ HARMLESS_NAME && !(unless && (quote value quote) ~ unless)) {
                    done = done quote "REDACTED"; rest = substr(rest, length(quote value) + 1)
                }
                if (before ~ /^\^/) break
            }
            $0 = done rest
        }
        function hide_text(secret,   done, at) {
            while (at = index($0, secret)) { done = done substr($0, 1, at - 1) "REDACTED"; $0 = substr($0, at + length(secret)) }
            $0 = done $0
        }
        BEGIN {
            @PARTS@
            words = ENVIRON["WORDS"]
            for (name in ENVIRON) if (also_variables && name ~ /^INTAKE_/) {
                value = ENVIRON[name]
                if (match(value, "://[^:/]*:.*@")) { value = substr(value, RSTART + 3, RLENGTH - 4); sub(/^[^:]*:/, "", value) }
                else if (tolower(name) !~ NAME "$") continue
                if (length(value) > 3) secrets[value]
            }
        }
        { was = $0; above = line; line = tolower($0); is_hinted = line ~ words; match($0, /^[ \t]*/); indent = RLENGTH }
        is_hinted && line ~ KEY_START { in_key = 1 }
        in_key { in_key = line !~ KEY_END; print "REDACTED"; changed = 1; next }
        in_block && /^[ \t\r]*$/ { print; next }
        in_block && indent > block_indent { print substr($0, 1, indent) "REDACTED"; changed = 1; next }
        { in_block = is_hinted && line ~ BLOCK_START; block_indent = indent; for (secret in secrets) hide_text(secret) }
        is_hinted {
            @FORMS@
        }
        { changed = changed || $0 != was; print }
        END { exit !changed }'
}

# mask FILE UNPACK PACK [also_variables]: a file with nothing to mask stays byte for byte as it was.
mask() {
    "$2" <"$1" 2>/dev/null | masked "${4-}" >"$work/masked"
    case $? in
        0) "$3" <"$work/masked" >"$1" && note masked "${1#"$bundle"}" || no_room ;;
        1) ;;
        *) no_room ;;
    esac
}

# What is not text cannot be masked, so it is left out if it may hold a secret.
# shellcheck disable=SC2094 # `withhold` takes only the name.
mask_copies() {
    find "$bundle/files" -type f >"$work/copies" || no_room
    hinted=$NL$(tr '\n' '\000' <"$work/copies" | xargs -0 grep -liE -e "$SECRET_WORDS" /dev/null 2>/dev/null)$NL
    while read -r file; do
        start=''
        [ ! -f "$file" ] || read -r start <"$file"
        case $file in */proc/*/cmdline) mask "$file" spaced cat && continue ;; esac
        case $start in
            'SQLite format 3'* | PGDMP*) withhold "${file#"$bundle/files"}" 'a database' ;;
            "$GZIP_START"*) mask "$file" gunzip gzip ;;
            BZh[1-9]1AY*) mask_packed "$file" bunzip2 bzip2 ;;
            ?7zXZ*) mask_packed "$file" unxz xz ;;
            "$UTF16_START"* | "$UTF16_OTHER"*)
                tr -d '\000\376\377' <"$file" | masked >/dev/null && withhold "${file#"$bundle/files"}" 'UTF-16 with a secret' ;;
            *) case $hinted in *"$NL$file$NL"*) mask "$file" cat cat ;; esac ;;
        esac
    done <"$work/copies"
    # With its size, so that a file that is edited later is not taken for the machine's.
    (cd "$bundle/files" && find . -type f -exec stat -c "copied$TAB%n$TAB%s" {} + >&3) || no_room
}
mask_packed() {
    if command -v "$3" >/dev/null; then mask "$@"; else withhold "${1#"$bundle/files"}" "there is no $3 to mask it"; fi
}
spaced() { tr '\000' ' '; }

GZIP_START=$(printf '\037\213') UTF16_START=$(printf '\377\376') UTF16_OTHER=$(printf '\376\377')
