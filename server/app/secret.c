#include "server/app/secret.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { MAX_FILE_LENGTH = 1 << 20 };

ew_status ew_read_secret(ew_task *t, const char *path, char **text) {
    EW_NEW(t, *text, MAX_FILE_LENGTH + 1);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(*text, 1, MAX_FILE_LENGTH, file) : 0;
    ew_status status = file && !ferror(file) ? EW_OK : ew_fail(t, EW_INVALID_PARAMETER, "Cannot read %s: %m.", path);
    if (file)
        fclose(file);
    EW_TRY(status);
    return (*text = ew_resize(t, *text, size + 1, 1)) ? EW_OK : ew_failure(t);
}

ew_status ew_read_token(ew_task *t, const char *path, const char **token) {
    char *text;
    EW_TRY(ew_read_secret(t, path, &text));
    size_t length = 0;
    while (isgraph((unsigned char)text[length]))
        length++;
    if (length == 0 || text[length + strspn(text + length, " \t\r\n")])
        return ew_fail(t, EW_INVALID_PARAMETER, "%s must hold one token, of printable ASCII with no spaces.", path);
    text[length] = '\0';
    *token = text;
    return EW_OK;
}

ew_status ew_random_text(ew_task *t, char *text, size_t length) {
    if (getrandom(text, length, 0) != (ssize_t)length)
        return ew_fail(t, EW_INTERNAL, "The system gives no random numbers: %m.");
    for (size_t i = 0; i < length; i++)
        text[i] = "0123456789abcdefghjkmnpqrstvwxyz"[(unsigned char)text[i] % 32];
    text[length] = '\0';
    return EW_OK;
}

/* It gets its name only when it is whole, so a crash leaves no empty token behind. */
ew_status ew_ensure_token(ew_task *t, const char *path) {
    if (access(path, F_OK) == 0)
        return EW_OK;
    char token[EW_TOKEN_LENGTH + 1];
    const char *draft = ew_format(t, "%s.new", path);
    EW_TRY(draft ? ew_random_text(t, token, EW_TOKEN_LENGTH) : ew_failure(t));
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool written = file >= 0 && dprintf(file, "%s\n", token) > 0 && fsync(file) == 0 && rename(draft, path) == 0;
    ew_status status = written ? EW_OK : ew_fail(t, EW_INTERNAL, "Cannot write %s: %m.", path);
    if (file >= 0)
        close(file);
    return status;
}

bool ew_secret_equals(const char *secret, const char *guess) {
    size_t length = strlen(secret), guessed = strlen(guess);
    volatile unsigned char difference = length != guessed;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(secret[i] ^ guess[i < guessed ? i : guessed]);
    return difference == 0;
}
