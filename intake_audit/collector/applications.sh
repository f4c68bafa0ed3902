# ---- Applications. These items find their files through what earlier items have copied.

# The command lines of the Java processes: their folder, and then a word a line.
java_words() {
    for line in "$bundle/files/proc"/[0-9]*/cmdline; do
        program=''
        [ ! -s "$line" ] || read -r program <"$line"
        case $program in *java*) ;; *) continue ;; esac
        tr '\000 ' '[\n*]' <"$line" | PROCESS=${line#"$bundle/files"} awk '
            NR == 1 && !/(^|\/)(java|jsvc(.exec)?)$/ { exit }
            NR == 1 { link = ENVIRON["PROCESS"]; sub(/cmdline$/, "exe", link); print "program " link }
            NR == 1 && /^\// { print "program " $0 }
            sub(/^-Dcatalina\.(base|home)=\//, "tomcat /")'
    done
}

copy_jvms() {
    { echo /usr/bin/java && java_words | sed -n 's/^program //p'; } | sort -u >"$work/programs" || no_room
    while read -r wanted <&5; do walk copy_release '' "$wanted" 0; done 5<"$work/programs"
}
copy_release() { walk copy '' "${1%/*/*}/release" 0 && walk copy '' "${1%/*/*/*}/release" 0; }

copy_tomcats() {
    { printf '%s\n' "$@" && java_words | sed -n 's/^tomcat //p'; } | sort -u >"$work/bases" || no_room
    while read -r base <&5; do
        for name in RELEASE-NOTES conf/server.xml conf/web.xml conf/context.xml conf/catalina.properties 'conf/*/*/*.xml' \
            'webapps/*/WEB-INF/web.xml' 'webapps/*/META-INF/context.xml'; do
            walk copy '' "$base/$name" 0
        done
    done 5<"$work/bases"
}

copy_access_logs() {
    find "$bundle/files" -type f \( -path '*nginx*' -o -path '*apache*' -o -path '*httpd*' \) ! -path '*/var/log/*' -exec cat {} + |
        awk '{ sub(/(^|[ \t])#.*/, ""); gsub(/["\047;{]/, " "); sub(/\$ APACHE_LOG_DIR}/, "/var/log/apache2") }
            { for (i = 1; i < NF; i++) if (tolower($i) ~ /^(access_|custom|transfer|global)log$/) print $(i + 1) }' |
        sed -n 's|^logs/|/etc/httpd/&|; /^\/dev\//d; /^\//p' | sort -u >"$work/logs"
    while read -r wanted <&5; do copy_logs "${wanted#/}*"; done 5<"$work/logs"
}
