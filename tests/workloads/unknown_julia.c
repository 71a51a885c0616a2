/* Preloaded, it makes Julia seem to be of a version that linecost does not know. */
int ijl_ver_minor(void);

int ijl_ver_minor(void) {
    return 99;
}
