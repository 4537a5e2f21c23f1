#include "common/Html.h"

#include <string.h>

const char PAGE_HEAD[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n<style>\n"
    ":root{color-scheme:light dark;--ink:#1d232a;--dim:#5b6570;--rule:#dde1e6;--paper:#fff;"
    "--bad:#c5221f;--good:#187a3c}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e7eb;--dim:#a0a9b4;--rule:#363c44;"
    "--paper:#16191d;--bad:#ff7b72;--good:#56c878}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1000px;margin:2em auto;padding:0 1em;overflow-wrap:break-word}\n"
    "h1{font-size:1.5em;margin-bottom:0}h2{font-size:1.15em;margin:1.8em 0 .3em}\n"
    "p{color:var(--dim);margin:.3em 0}.scroll{overflow-x:auto}\n"
    ".verdict{color:var(--ink);border-left:4px solid var(--good);padding:.3em .8em;margin:1em 0;"
    "white-space:pre-line}.failed{border-color:var(--bad)}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:right;padding:.2em .6em;border-bottom:1px solid var(--rule);"
    "white-space:nowrap}.text{text-align:left}td.place{white-space:normal;min-width:14em;"
    "overflow-wrap:anywhere}\n"
    ".values{font-size:13px;width:100%}.bad{color:var(--bad)}tr:target{outline:2px solid}\n"
    "svg{width:100%;min-width:720px;font-size:12px;fill:var(--dim)}.grid{stroke:var(--rule)}\n"
    ".limit,.cross{stroke:var(--bad);stroke-width:1.5}.label{fill:var(--bad);"
    "stroke:var(--paper);stroke-width:3;paint-order:stroke}\n"
    "circle,.key{fill:currentColor;color:#8a63d2}.f32{color:#2f7ed8}.f16{color:#e08a00}"
    ".bf16{color:#12a089}.f64{color:#7d8791}.i8{color:#187a3c}.i4{color:#c2399b}\n"
    "</style>\n";

void printEscaped(FILE *page, const char *text) {
  for (; *text; ++text) {
    if (strchr("<>&\"'", *text))
      fprintf(page, "&#%d;", *text);
    else
      fputc(*text, page);
  }
}

void printGrouped(FILE *page, int64_t count) {
  enum { GROUP = 1000 };
  int lastGroup = (int)(count % GROUP);
  if (count < GROUP) {
    fprintf(page, "%d", lastGroup);
    return;
  }
  printGrouped(page, count / GROUP);
  fprintf(page, ",%03d", lastGroup);
}
