#include <stdio.h>

int main(void) {
    return puts("linecost " LINECOST_VERSION) < 0;
}
