"""Have new rows drifted, and did the promise hold on them?"""
