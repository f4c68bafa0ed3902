"""One list of lines to mask and one of lines to keep, for both the Python code and the collector's awk code."""

SECRET = "Zq7Xk9Lm4Tp2"
TO_MASK = [form.format(SECRET) for form in (
    "password = {} and more", "db.password={}", "  smtpPass: {}", "export PGPASSWORD='{}'", "DB_PASS_PROD={}",
    'Environment="DB_PASSWORD=two {}"', "Server=db;Uid=a;Pwd=a {};", '{{"user":"a","api_key":"{}"}}',
    "db: {{user: a, password: {}}}", "MAILGUN_KEY={}", "maps.key: {}", "define( 'AUTH_KEY', '{}' );",
    "SetEnv APP_SECRET {}", "fastcgi_param DB_PASSWORD {};", "<bindPassword>{}</bindPassword>",
    '<property name="password" value="{}"/>', "<name>db.password</name><value>{}</value>", "masterauth {}",
    "user app on >{} ~* +@all", "//nas/a /mnt/a cifs user=ops%{},ro 0 0", "create user a identified by '{}';",
    "alter role app with password '{}';", "ops:{}:1000:1000::/home/ops:/bin/sh", "amqp://app:{}@queue/shop",
    "postgres://app:a/b#{}@db/shop", "https://{}@git.example/a.git", "app:{}@tcp(db:3306)/shop",
    "https://files.example/a?sv=1&sig={}", "SLACK_WEBHOOK_URL=https://chat.example/{}", "Authorization: Basic {}",
    "5 1 * * * root curl -H 'X-Api-Key: {}' https://a.example", "5 1 * * * root gpg --passphrase {} -c a",
    "5 1 * * * root openssl enc -aes256 -pass pass:{} -in a", "5 1 * * * root mysqldump -u a -p{} shop",
    "5 1 * * * root sshpass -p {} scp a b:", "5 1 * * * root mongodump -u a -p {}", "sqlcmd -S db -U sa -P {}",
    "zip -rP {} a.zip /srv", "redis-cli -h db -a {} bgsave", "ldapsearch -D cn=a -w {}", "curl -su ops:{} a.example",
    "lftp -u ops,{} ftp.example", "smbclient //nas/a -U ops%{}", "sqlplus -s app/{}@orcl", "expdp app/{} full=y",
    "echo {} | docker login --password-stdin", "x = sk_live_{}", "ghp_{}abcd", "rocommunity {} 192.0.2.0/24",
)]  # fmt: skip
TO_KEEP = [
    "PasswordAuthentication no", "password_min_length = 12", "PASS_MAX_DAYS 90", "ops ALL=(ALL) NOPASSWD: /bin/ls",
    "password requisite pam_pwquality.so", "passwd: files", "require_password=yes", "max_tokens=4096", "PWD=/srv/app",
    "http://api:8080/users?mail=ops@example.com", "ssh://git@host/a", "password=${DB_PASSWORD}", "mysql -P3306",
    "proxy_pass http://app;", "bypass=cache", "Failed password for root", "token_ttl=3600", "ssl_key=/etc/a.pem",
    "docker run --name mysql -p3306:3306 mysql", "find /var/lib/mysql -mtime +7 -print", "password_encryption = md5",
    "password_file = /run/secrets/db", "openssl enc -pass file:/root/key", "select 1 where meta_key = 'price'",
    "ops:x:1000:1000::/home/ops:/bin/sh", "mysqldump --skip-password shop", "fastcgi_pass unix:/run/php.sock;",
]  # fmt: skip
