<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0">
<testsuite name="1111" tests="6" failures="0" errors="0" skipped="0" time="0">
<testcase classname="1111" time="0" name="1111: ex01_counting.count_symbols"/>
<testcase classname="1111" time="0" name="1111: ex01_counting.vocabulary"/>
<testcase classname="1111" time="0" name="1111: ex01_counting.count_bigrams"/>
<testcase classname="1111" time="0" name="1111: ex02_probabilities.normalize"/>
<testcase classname="1111" time="0" name="1111: ex02_probabilities.conditional_probability"/>
<testcase classname="1111" time="0" name="1111: ex02_probabilities.most_likely"/>
</testsuite>
<testsuite name="2222" tests="6" failures="1" errors="0" skipped="0" time="0">
<testcase classname="2222" time="0" name="2222: ex01_counting.count_symbols"/>
<testcase classname="2222" time="0" name="2222: ex01_counting.vocabulary"/>
<testcase classname="2222" time="0" name="2222: ex01_counting.count_bigrams"/>
<testcase classname="2222" time="0" name="2222: ex02_probabilities.normalize"/>
<testcase classname="2222" time="0" name="2222: ex02_probabilities.conditional_probability"/>
<testcase classname="2222" time="0" name="2222: ex02_probabilities.most_likely"><failure message="wrong: The result is &#x27;b&#x27;, but should be &#x27;a&#x27;.
On a tie you return whichever symbol stands first in the dict, so the answer depends on how the row was built. A tie goes to the first symbol in sorted order.">wrong: The result is &#x27;b&#x27;, but should be &#x27;a&#x27;.
On a tie you return whichever symbol stands first in the dict, so the answer depends on how the row was built. A tie goes to the first symbol in sorted order.</failure></testcase>
</testsuite>
<testsuite name="3333" tests="6" failures="1" errors="0" skipped="0" time="0">
<testcase classname="3333" time="0" name="3333: ex01_counting.count_symbols"/>
<testcase classname="3333" time="0" name="3333: ex01_counting.vocabulary"><failure message="wrong: The result at [0] is &#x27;q&#x27;, but should be &#x27;h&#x27;.">wrong: The result at [0] is &#x27;q&#x27;, but should be &#x27;h&#x27;.</failure></testcase>
<testcase classname="3333" time="0" name="3333: ex01_counting.count_bigrams"/>
<testcase classname="3333" time="0" name="3333: ex02_probabilities.normalize"/>
<testcase classname="3333" time="0" name="3333: ex02_probabilities.conditional_probability"/>
<testcase classname="3333" time="0" name="3333: ex02_probabilities.most_likely"/>
</testsuite>
<testsuite name="4444" tests="6" failures="6" errors="0" skipped="0" time="0">
<testcase classname="4444" time="0" name="4444: ex01_counting.count_symbols"><failure message="missing: No file was found for ex01_counting.">missing: No file was found for ex01_counting.</failure></testcase>
<testcase classname="4444" time="0" name="4444: ex01_counting.vocabulary"><failure message="missing: No file was found for ex01_counting.">missing: No file was found for ex01_counting.</failure></testcase>
<testcase classname="4444" time="0" name="4444: ex01_counting.count_bigrams"><failure message="missing: No file was found for ex01_counting.">missing: No file was found for ex01_counting.</failure></testcase>
<testcase classname="4444" time="0" name="4444: ex02_probabilities.normalize"><failure message="missing: No file was found for ex02_probabilities.">missing: No file was found for ex02_probabilities.</failure></testcase>
<testcase classname="4444" time="0" name="4444: ex02_probabilities.conditional_probability"><failure message="missing: No file was found for ex02_probabilities.">missing: No file was found for ex02_probabilities.</failure></testcase>
<testcase classname="4444" time="0" name="4444: ex02_probabilities.most_likely"><failure message="missing: No file was found for ex02_probabilities.">missing: No file was found for ex02_probabilities.</failure></testcase>
</testsuite>
<testsuite name="5555" tests="6" failures="3" errors="0" skipped="3" time="0">
<testcase classname="5555" time="0" name="5555: ex01_counting.count_symbols"><skipped message="ungraded: ex01_counting.py holds NUL characters, as a file saved in UTF-16 does. Save it again with the encoding UTF-8.">ungraded: ex01_counting.py holds NUL characters, as a file saved in UTF-16 does. Save it again with the encoding UTF-8.</skipped></testcase>
<testcase classname="5555" time="0" name="5555: ex01_counting.vocabulary"><skipped message="ungraded: ex01_counting.py holds NUL characters, as a file saved in UTF-16 does. Save it again with the encoding UTF-8.">ungraded: ex01_counting.py holds NUL characters, as a file saved in UTF-16 does. Save it again with the encoding UTF-8.</skipped></testcase>
<testcase classname="5555" time="0" name="5555: ex01_counting.count_bigrams"><skipped message="ungraded: ex01_counting.py holds NUL characters, as a file saved in UTF-16 does. Save it again with the encoding UTF-8.">ungraded: ex01_counting.py holds NUL characters, as a file saved in UTF-16 does. Save it again with the encoding UTF-8.</skipped></testcase>
<testcase classname="5555" time="0" name="5555: ex02_probabilities.normalize"><failure message="missing: No file was found for ex02_probabilities.">missing: No file was found for ex02_probabilities.</failure></testcase>
<testcase classname="5555" time="0" name="5555: ex02_probabilities.conditional_probability"><failure message="missing: No file was found for ex02_probabilities.">missing: No file was found for ex02_probabilities.</failure></testcase>
<testcase classname="5555" time="0" name="5555: ex02_probabilities.most_likely"><failure message="missing: No file was found for ex02_probabilities.">missing: No file was found for ex02_probabilities.</failure></testcase>
</testsuite>
</testsuites>
