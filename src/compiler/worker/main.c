#include <stdio.h>

int main(void)
{
    puts("weftcl-compiler " WEFTCL_VERSION);
    return 0;
}
