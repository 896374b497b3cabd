"""Small steps on the web page."""

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>zebra</b>'


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name).first.click()
